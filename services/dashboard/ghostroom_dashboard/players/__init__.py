"""The family's profiles, and who may make or change one."""
