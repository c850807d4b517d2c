"""What comes from GitHub itself: its notification mail, and backups made through its API."""
