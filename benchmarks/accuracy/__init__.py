"""Accuracy on seeded simulated photos with known truth. None of these figures is a clinical one."""
