"""The Django project: importing, storing and showing Apache list mail."""
