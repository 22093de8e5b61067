/// What is going on, for a progress display.
pub struct Step {
    pub what: String,
    /// Of all the work, from 0 to 1. None while that is not known.
    pub share_done: Option<f64>,
}

pub type Observer<'a> = &'a dyn Fn(Step);

impl Step {
    pub(super) fn preparing(what: String) -> Step {
        Step { what, share_done: None }
    }
}
