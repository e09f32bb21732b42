//! The loader from outside: made-up files, the bundled cast, and other people's models.

mod builder;
mod cast;
mod clips;
mod corpus;
mod damage;
mod faces;
mod families;
mod geometry;
mod glb;
mod materials;
mod rerig;
mod skeletons;
mod toon;
