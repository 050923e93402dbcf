"""Whatever is connected, be it a page, a bot or a unit: its table, its clock and its account."""
