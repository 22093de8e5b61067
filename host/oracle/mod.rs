//! The right answer, computed plainly.
