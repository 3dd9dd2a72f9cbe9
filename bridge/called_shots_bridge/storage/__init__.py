"""SQLite storage: the schema, the journal, the writer thread, authentication data and backups."""
