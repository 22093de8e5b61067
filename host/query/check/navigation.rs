//! What a row pattern's expressions read: fields, and the functions that pick their rows.

use super::scope::{Context, OpenNavigation, Scope};
use super::types::MaybeNull;
use crate::model::{Type, Value};
use crate::query::error::{Fault, Place, shown};
use crate::query::limits;
use crate::query::plan::{Attribute, Expr, Navigation, Operation, Position};
use crate::query::syntax::{self, Call, Form, Name};
use crate::text::suggest;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    First,
    Last,
    Previous,
}

impl Scope<'_> {
    /// The number of a variable.
    pub fn variable(&self, name: &Name) -> Result<u32, Fault> {
        match self.variables.iter().position(|known| *known == name.text) {
            Some(number) => Ok(number as u32),
            None => {
                let remedy = suggest(&name.text, self.variables.iter().copied());
                name.place.fault(format!("{} is not in the PATTERN; {remedy}", shown(&name.text)))
            }
        }
    }

    /// `variable.name`, or a bare name.
    pub fn row_field(
        &mut self,
        variable: Option<&Name>,
        name: &Name,
        place: Place,
    ) -> Result<Expr, Fault> {
        let variable = variable.map(|variable| self.variable(variable)).transpose()?;
        let rows = &self.sides[0];
        let (attribute, ty) =
            if self.time_columns.contains(&name.text) && !rows.has_field(&name.text) {
                (Attribute::Time, Type::Int)
            } else {
                rows.attribute(name)?
            };
        Ok(Expr { operation: self.read_row(variable, attribute, place)?, ty })
    }

    /// The operation that reads the rows of a variable or, with none, of the whole match.
    pub fn read_row(
        &mut self,
        variable: Option<u32>,
        attribute: Attribute,
        place: Place,
    ) -> Result<Operation, Fault> {
        if let Some(aggregate) = &mut self.open_aggregate {
            aggregate.range_over(variable, place)?;
            return Ok(Operation::Current(attribute));
        }
        let mut navigation =
            Navigation { variable, position: Position::Last(0), back: 0, attribute };
        if let Some(open) = &mut self.open_navigation {
            if *open.variable.get_or_insert(variable) != variable {
                return place.fault(
                    "FIRST, LAST and PREV pick one row, and this reads another; move it outside",
                );
            }
            navigation.position = open.position.unwrap_or(Position::Last(0));
            navigation.back = open.back;
        }
        Ok(Operation::Row(navigation))
    }

    /// `FIRST`, `LAST` or `PREV`, whose choice of row is passed down to the fields inside it.
    pub fn navigate(&mut self, direction: Direction, call: &Call, place: Place) -> MaybeNull {
        let (operand, offset) = match &call.arguments[..] {
            [operand] => (operand, u32::from(direction == Direction::Previous)),
            [operand, offset] => (operand, row_offset(offset)?),
            _ => {
                return place.fault(
                    "this takes an expression and perhaps an offset, as in `LAST(A.price, 1)`",
                );
            }
        };
        let outer = self.open_navigation.take();
        let is_allowed =
            outer.is_none_or(|outer| outer.position.is_none() && direction != Direction::Previous);
        if !is_allowed || self.open_aggregate.is_some() {
            return place.fault(
                "this cannot stand here; only FIRST and LAST go inside PREV, and none in an aggregate",
            );
        }
        let mut inner = OpenNavigation { variable: None, ..outer.unwrap_or_default() };
        match direction {
            Direction::First => inner.position = Some(Position::First(offset)),
            Direction::Last => inner.position = Some(Position::Last(offset)),
            Direction::Previous => inner.back = offset,
        }
        self.open_navigation = Some(inner);
        let checked = self.expression(operand)?;
        let Some(variable) = self.open_navigation.and_then(|inner| inner.variable) else {
            return operand.place.fault("this reads no row; name a field, as in `LAST(A.price)`");
        };
        self.open_navigation = outer
            .map(|outer| OpenNavigation { variable: outer.variable.or(Some(variable)), ..outer });
        Ok(checked.expr)
    }

    /// A function with no arguments that reads the match as a whole.
    pub fn of_match(&self, operation: Operation, ty: Type, place: Place) -> MaybeNull {
        if self.context != Context::Rows {
            return place.fault("this works only in the MEASURES and DEFINE of MATCH_RECOGNIZE");
        }
        if self.open_aggregate.is_some() || self.open_navigation.is_some() {
            return place
                .fault("this cannot be inside an aggregate, FIRST, LAST or PREV; move it outside");
        }
        Ok(Some(Expr { operation, ty }))
    }
}

fn row_offset(written: &syntax::Expr) -> Result<u32, Fault> {
    match written.form {
        Form::Literal(Value::Int(offset)) if (0..=limits::ROW_OFFSET.into()).contains(&offset) => {
            Ok(offset as u32)
        }
        _ => written
            .place
            .fault(format!("an offset is a whole number from 0 to {}", limits::ROW_OFFSET)),
    }
}
