"""`ghostroom simulate`: bots play whole games through the real services."""
