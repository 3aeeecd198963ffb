"""site.toml, checked against a board and turned into its settings."""
