"""Reports: single HTML files that need no network. `assets/` has their markup and scripts."""
