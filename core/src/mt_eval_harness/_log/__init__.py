"""What a run stores: its log, and until then its journal."""
