"""First story detection: Petrović, Osborne and Lavrenko (NAACL 2010), as used by Osborne et al. (2012)."""
