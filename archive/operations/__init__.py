"""Everything that can be done to an archive. Commands and the admin both call these."""
