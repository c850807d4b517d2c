"""What happened in a repository or a project during a period."""
