//! Reads and writes PML, the Player Markup Language.
