"""The patch paper's analysis. Each section is a function from a `Study` to blocks of the report."""
