//! Resolves and decodes the files that PML documents name.
