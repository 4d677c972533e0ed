"""One screen to a module. A screen shows a record, and passes what a person does to `edge`."""
