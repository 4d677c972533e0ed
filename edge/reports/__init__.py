"""What a reading is shown or printed as."""
