//! The planner, used as a stage would use it.

mod appraisal;
mod authoring;
mod corpus;
mod planning;
mod stories;
mod support;
