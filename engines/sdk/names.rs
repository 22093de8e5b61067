use crate::queries::{Operation, Query};
use crate::{AggregateFunction, Function};

/// Checks that the SDK knows every function and aggregate that a query calls.
///
/// # Errors
/// With a reason for declining the query, which gives the name.
pub fn check_names(query: &Query) -> Result<(), String> {
    for node in &query.nodes {
        if let Operation::Call(call) = &node.operation
            && Function::named(&call.function).is_none()
        {
            return Err(format!("it does not have the function `{}`", call.function));
        }
    }
    for aggregate in &query.aggregates {
        if AggregateFunction::named(&aggregate.function).is_none() {
            return Err(format!("it does not have the aggregate `{}`", aggregate.function));
        }
    }
    Ok(())
}
