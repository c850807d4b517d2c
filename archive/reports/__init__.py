"""What happened in a repository or a project during some period. `report` makes one, and `views` show it."""
