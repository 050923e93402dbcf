"""What holds for the whole room, whatever the table."""
