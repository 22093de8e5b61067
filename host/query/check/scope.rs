//! What the names in an expression mean, which depends on where it stands.

use super::types::{Typed, common_type};
use crate::model::{Field, Type, Value};
use crate::query::error::{Fault, Place, shown};
use crate::query::lexer::quote_name;
use crate::query::plan::{Aggregate, Attribute, Expr, Operation, Position, Source};
use crate::query::syntax::{self, Name};
use crate::text::suggest;

/// One stream of a query, under its alias: a select's source, a side of a join, or an atom.
pub struct Side<'a> {
    pub written: &'a syntax::Source,
    pub source: Source,
    pub fields: &'a [Field],
}

impl Side<'_> {
    pub fn alias(&self) -> &str {
        &self.written.alias.text
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field.name == name)
    }

    fn field_names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| &*field.name).filter(|name| !name.is_empty())
    }

    /// The place and type of the one field with this name.
    pub fn field(&self, name: &Name) -> Result<(u32, Type), Fault> {
        let mut found = self.fields.iter().zip(0..).filter(|(field, _)| field.name == name.text);
        let (first, second) = (found.next(), found.next());
        if let (Some((field, place)), None) = (first, second) {
            return Ok((place, field.ty));
        }
        let (stream, field) = (shown(&self.written.stream.text), shown(&name.text));
        if second.is_some() {
            return name
                .place
                .fault(format!("{stream} has several columns named {field}; rename them with AS"));
        }
        let remedy = instead_of(name, self.field_names());
        name.place.fault(format!("{stream} has no field {field}; {remedy}"))
    }

    /// A field, or the event's time.
    pub fn attribute(&self, name: &Name) -> Result<(Attribute, Type), Fault> {
        if name.text == "time" && !self.has_field("time") {
            return Ok((Attribute::Time, Type::Int));
        }
        self.field(name).map(|(place, ty)| (Attribute::Field(place), ty))
    }
}

/// The remedy for an unknown field, which in double quotes may be meant as a string.
fn instead_of<'a>(name: &Name, known: impl IntoIterator<Item = &'a str>) -> String {
    let is_quoted = name.place.end - name.place.start > name.text.len();
    let aside =
        if is_quoted { " (double quotes make a name; a string takes single ones)" } else { "" };
    suggest(&name.text, known) + aside
}

/// Where an expression stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    /// It reads one event: in a select, or in a window's filter and keys.
    Event,
    /// It reads the two events of a join.
    Pair,
    /// It reads a whole window.
    Window { has_bounds: bool },
    /// The condition of this atom.
    Condition(u32),
    /// It reads a complete match.
    Match,
    /// It reads the rows of a match, in a row pattern's `MEASURES` or `DEFINE`.
    Rows,
}

/// What a pattern's structure says about one atom.
pub struct Role {
    /// The first atom of its step. The atoms before that one are of earlier steps.
    pub step_start: u32,
    pub negated: bool,
    /// The atoms that could have bound the event just before its candidate.
    pub predecessors: Vec<u32>,
}

/// The aggregate whose argument is being checked.
#[derive(Default)]
pub struct OpenAggregate {
    /// Once it has read a field: the atom or variable that it ranges over, or none for all rows.
    pub range: Option<Option<u32>>,
}

impl OpenAggregate {
    pub fn range_over(&mut self, range: Option<u32>, place: Place) -> Result<(), Fault> {
        if *self.range.get_or_insert(range) != range {
            return place.fault(
                "an aggregate ranges over one alias, and this reads another; move it outside",
            );
        }
        Ok(())
    }
}

/// The `FIRST`, `LAST` or `PREV` whose argument is being checked.
#[derive(Clone, Copy, Default)]
pub struct OpenNavigation {
    /// None inside a `PREV` alone.
    pub position: Option<Position>,
    pub back: u32,
    /// Once it has read a field: the variable whose rows it picks from, or none for all rows.
    pub variable: Option<Option<u32>>,
}

pub struct Scope<'a> {
    pub sides: &'a [Side<'a>],
    /// One for each side of a pattern.
    pub roles: Vec<Role>,
    pub context: Context,
    pub open_aggregate: Option<OpenAggregate>,
    pub open_navigation: Option<OpenNavigation>,
    pub aggregates: Vec<Aggregate>,
    /// Those of a row pattern.
    pub variables: Vec<&'a str>,
    /// In a row pattern, more names for an event's time.
    pub time_columns: &'a [String],
    /// Whether `row_number()` can be read.
    pub has_row_number: bool,
    /// The reads outside aggregates in [`Context::Window`], which must all be parts of keys.
    pub loose_reads: Vec<(Attribute, Place)>,
    /// The query's own columns, which users of other dialects expect to read in `HAVING`.
    pub column_names: Vec<String>,
    /// How many `BETWEEN`s have the expression in their first operand.
    pub open_betweens: usize,
}

impl<'a> Scope<'a> {
    pub fn new(sides: &'a [Side<'a>], context: Context) -> Result<Scope<'a>, Fault> {
        for (place, side) in sides.iter().enumerate() {
            if sides[..place].iter().any(|earlier| earlier.alias() == side.alias()) {
                let message =
                    format!("{} is used twice; give each its own alias", shown(side.alias()));
                return side.written.alias.place.fault(message);
            }
        }
        Ok(Scope {
            sides,
            roles: Vec::new(),
            context,
            open_aggregate: None,
            open_navigation: None,
            aggregates: Vec::new(),
            variables: Vec::new(),
            time_columns: &[],
            has_row_number: false,
            loose_reads: Vec::new(),
            column_names: Vec::new(),
            open_betweens: 0,
        })
    }

    pub fn find_alias(&self, name: &str) -> Option<u32> {
        self.sides.iter().position(|side| side.alias() == name).map(|slot| slot as u32)
    }

    /// The side that an alias names, if it can be read from here.
    pub fn alias(&self, alias: &Name) -> Result<u32, Fault> {
        let refuse = |why: &str| alias.place.fault(format!("{} {why}", shown(&alias.text)));
        let Some(slot) = self.find_alias(&alias.text) else {
            let remedy = suggest(&alias.text, self.sides.iter().map(Side::alias));
            return refuse(&format!("is not an alias; {remedy}"));
        };
        let Some(role) = self.roles.get(slot as usize) else { return Ok(slot) };
        match self.context {
            Context::Condition(own) if slot == own => Ok(slot),
            _ if role.negated => {
                refuse("is under NOT and binds no event; only its own condition can read it")
            }
            Context::Condition(own) if role.step_start == self.roles[own as usize].step_start => {
                refuse("is in the same group, and may come later; compare the two in WHERE")
            }
            Context::Condition(own) if slot > own => {
                refuse("is bound by a later step; move the comparison there")
            }
            _ => Ok(slot),
        }
    }

    /// Fails for `process.args` where that is one field's name, and `process` is no alias.
    pub fn refuse_unquoted_dot(
        &self,
        alias: Option<&Name>,
        name: &Name,
        place: Place,
    ) -> Result<(), Fault> {
        let Some(alias) = alias else { return Ok(()) };
        let is_alias =
            self.find_alias(&alias.text).is_some() || self.variables.contains(&&*alias.text);
        let dotted = format!("{}.{}", alias.text, name.text);
        if is_alias || !self.sides.iter().any(|side| side.has_field(&dotted)) {
            return Ok(());
        }
        place.fault(format!(
            "a name that holds a dot goes in double quotes; write {}",
            shown(&quote_name(&dotted))
        ))
    }

    pub fn field(
        &mut self,
        alias: Option<&Name>,
        name: &Name,
        place: Place,
    ) -> Result<Expr, Fault> {
        let slot = match alias {
            Some(alias) => self.alias(alias)?,
            None => match self.window_bound(name)? {
                Some(operation) => return Ok(Expr { operation, ty: Type::Int }),
                None => self.owner(name)?,
            },
        };
        let (attribute, ty) = match self.sides[slot as usize].attribute(name) {
            Err(_) if self.column_names.contains(&name.text) => {
                return place
                    .fault("an AS name cannot be read in its own query; repeat its expression");
            }
            found => found?,
        };
        Ok(Expr { operation: self.read(slot, attribute, place)?, ty })
    }

    fn window_bound(&self, name: &Name) -> Result<Option<Operation>, Fault> {
        let operation = match &name.text {
            text if text.eq_ignore_ascii_case("window_start") => Operation::WindowStart,
            text if text.eq_ignore_ascii_case("window_end") => Operation::WindowEnd,
            _ => return Ok(None),
        };
        match self.context {
            Context::Window { has_bounds: true } if self.open_aggregate.is_none() => Ok(Some(operation)),
            _ if self.sides.iter().any(|side| side.has_field(&name.text)) => Ok(None),
            _ => name.place.fault(format!(
                "{} can be read only outside aggregates, after `TUMBLING duration`, HOPPING or SESSION",
                shown(&name.text)
            )),
        }
    }

    /// The side that a bare field name belongs to.
    fn owner(&self, name: &Name) -> Result<u32, Fault> {
        match self.context {
            Context::Event | Context::Window { .. } | Context::Rows => return Ok(0),
            Context::Condition(own) => return Ok(own),
            Context::Pair | Context::Match => {}
        }
        let owners: Vec<usize> =
            (0..self.sides.len()).filter(|&slot| self.sides[slot].has_field(&name.text)).collect();
        if let ([owner], Context::Pair) = (&owners[..], self.context) {
            return Ok(*owner as u32);
        }
        let field = shown(&name.text);
        let message = if !owners.is_empty() || name.text == "time" {
            let alias = self.sides[owners.first().copied().unwrap_or(0)].alias();
            let example = shown(&format!("{alias}.{}", name.text));
            format!("{field} does not say which event it reads; write an alias, as in {example}")
        } else if self.find_alias(&name.text).is_some() {
            format!("{field} is an alias; add a dot and one of its fields")
        } else {
            let mut known: Vec<&str> = self.sides.iter().flat_map(Side::field_names).collect();
            known.sort_unstable();
            known.dedup();
            format!("there is no field {field}; {}", instead_of(name, known))
        };
        name.place.fault(message)
    }

    /// The operation that reads an attribute of a side.
    pub fn read(
        &mut self,
        slot: u32,
        attribute: Attribute,
        place: Place,
    ) -> Result<Operation, Fault> {
        match (self.context, &mut self.open_aggregate) {
            (Context::Window { .. }, None) => self.loose_reads.push((attribute, place)),
            (Context::Event | Context::Window { .. }, _) => {}
            (_, Some(aggregate)) => aggregate.range_over(Some(slot), place)?,
            (Context::Condition(own), None) if own == slot => {}
            (_, None) => return Ok(Operation::Bound { slot, attribute }),
        }
        Ok(Operation::Current(attribute))
    }

    /// `prev(name)`.
    pub fn previous(&self, name: &Name, place: Place) -> Result<Expr, Fault> {
        let (Context::Condition(own), None) = (self.context, &self.open_aggregate) else {
            return place.fault(
                "`prev` works only in the condition of a pattern's atom, outside aggregates, \
                 and in MATCH_RECOGNIZE",
            );
        };
        // One reader for each type, since an int of one stream may meet a float of another.
        let mut readers: Vec<(Type, Vec<Option<Attribute>>)> = Vec::new();
        for &atom in &self.roles[own as usize].predecessors {
            let side = &self.sides[atom as usize];
            if side.has_field(&name.text) || name.text == "time" {
                let (attribute, ty) = side.attribute(name)?;
                let reader =
                    readers.iter().position(|(known, _)| *known == ty).unwrap_or_else(|| {
                        readers.push((ty, vec![None; self.sides.len()]));
                        readers.len() - 1
                    });
                readers[reader].1[atom as usize] = Some(attribute);
            }
        }
        let typed = |(ty, reads)| Typed {
            expr: Some(Expr { operation: Operation::Previous(reads), ty }),
            place,
        };
        let mut readers: Vec<Typed> = readers.into_iter().map(typed).collect();
        match common_type(&readers) {
            Ok(Some(_)) if readers.len() == 1 => Ok(readers.remove(0).settle()),
            Ok(Some(ty)) => {
                let readers = readers.into_iter().map(|reader| reader.convert(ty)).collect();
                Ok(Expr { operation: Operation::Coalesce(readers), ty })
            }
            Ok(None) => {
                let side = self.sides.iter().find(|side| side.has_field(&name.text));
                let (_, ty) = side.unwrap_or(&self.sides[own as usize]).attribute(name)?;
                Ok(Expr { operation: Operation::Literal(Value::Null), ty })
            }
            Err(_) => place.fault(format!(
                "{} differs in type among the streams that could come before; read it by an alias",
                shown(&name.text)
            )),
        }
    }
}
