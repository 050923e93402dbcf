"""The whole room as one file, and back again. Every service imports this, so it loads no service's code."""

from ghostroom_ops.backups.adoption import is_staged
from ghostroom_ops.backups.automatic import keep_backing_up
from ghostroom_ops.backups.opening import opened
from ghostroom_ops.backups.safe import FolderSafe

__all__ = ["FolderSafe", "is_staged", "keep_backing_up", "opened"]
