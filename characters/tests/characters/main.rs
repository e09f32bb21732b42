//! The loader from outside: made-up files, the bundled cast, and other people's models.

mod builder;
mod cast;
mod clips;
mod corpus;
mod damage;
mod geometry;
mod materials;
mod toon;
