//! The loader from outside: made-up files, the bundled cast, and other people's models.

mod builder;
mod busts;
mod bvh;
mod cast;
mod clips;
mod corpus;
mod damage;
mod exporters;
mod faces;
mod families;
mod formats;
mod geometry;
mod glb;
mod imports;
mod materials;
mod rerig;
mod secondary;
mod skeletons;
mod toon;
