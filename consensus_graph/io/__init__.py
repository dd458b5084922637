"""Tables in, tables and graphs out. Each module is imported on its own, when it is needed."""
