//! The Action Encoder: PML documents to exact schedules.
