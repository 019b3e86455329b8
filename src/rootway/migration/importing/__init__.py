"""Other routers' files, turned into a roster."""

from rootway.migration.importing.roster import Imported, import_files

__all__ = ["Imported", "import_files"]
