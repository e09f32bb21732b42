//! What the props' triangles mean to a body: where it can walk, sit and put things. All in world metres.

mod chart;
mod effort;
mod relief;
mod route;
mod seats;

pub(crate) use chart::{Bystander, Chart};
pub(crate) use effort::effort;
pub(crate) use relief::{Relief, Solid};
pub(crate) use route::{Goal, route};
pub(crate) use seats::{Sitter, berths, seats};
