//! The functions that an instance exports, with their types checked.

use anyhow::{Context, Result, anyhow};
use wasmtime::Store;
use wasmtime::component::{ComponentNamedList, Instance, Lift, Lower, TypedFunc};

use super::message::brief;
use super::state::State;
use crate::engine::contract::{Contract, v0_1, v0_2};

pub(super) const REMEDY: &str = "build it for the world `cep-engine` of the contract";

type OkOrDeclined<T> = (Result<T, String>,);
type OpenParams<'a> = (&'a [v0_2::queries::StreamSchema], &'a [(String, String)]);

/// The component model compares types by their shape, so only `add-query` differs by version.
#[derive(Clone, Copy)]
pub(super) struct Exports<'a> {
    pub describe: TypedFunc<(), (v0_2::Description,)>,
    pub open: TypedFunc<OpenParams<'a>, OkOrDeclined<()>>,
    pub add_query: AddQuery<'a>,
    pub remove_query: TypedFunc<(u32,), ()>,
    pub push: TypedFunc<(&'a [u8],), ()>,
    pub finish: TypedFunc<(), ()>,
    pub statistics: TypedFunc<(), (v0_2::SelfReport,)>,
    pub snapshots: Option<Snapshots<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Snapshots<'a> {
    pub snapshot: TypedFunc<(), (Vec<u8>,)>,
    pub restore: TypedFunc<(&'a [u8],), OkOrDeclined<()>>,
}

#[derive(Clone, Copy)]
pub(super) enum AddQuery<'a> {
    V0_1(TypedFunc<(&'a v0_1::Query,), OkOrDeclined<()>>),
    V0_2(TypedFunc<(&'a v0_2::queries::Query,), OkOrDeclined<v0_2::Accepted>>),
}

impl Exports<'_> {
    /// # Errors
    /// Naming the first function that is missing or has the wrong type.
    pub fn find(store: &mut Store<State>, instance: Instance, contract: Contract) -> Result<Self> {
        let mut interface = Interface { store, instance, name: contract.interface("engine") };
        Ok(Exports {
            describe: interface.function("describe")?,
            open: interface.function("open")?,
            add_query: match contract {
                Contract::V0_1 => AddQuery::V0_1(interface.function("add-query")?),
                Contract::V0_2 => AddQuery::V0_2(interface.function("add-query")?),
            },
            remove_query: interface.function("remove-query")?,
            push: interface.function("push")?,
            finish: interface.function("finish")?,
            statistics: interface.function("statistics")?,
            snapshots: Snapshots::find(store, instance, contract)?,
        })
    }
}

impl Snapshots<'_> {
    /// None if the engine does not export that interface.
    fn find(
        store: &mut Store<State>,
        instance: Instance,
        contract: Contract,
    ) -> Result<Option<Self>> {
        let name = contract.interface("snapshots");
        if contract == Contract::V0_1
            || instance.get_export_index(&mut *store, None, &name).is_none()
        {
            return Ok(None);
        }
        let mut interface = Interface { store, instance, name };
        let (snapshot, restore) = (interface.function("snapshot")?, interface.function("restore")?);
        Ok(Some(Snapshots { snapshot, restore }))
    }
}

struct Interface<'a> {
    store: &'a mut Store<State>,
    instance: Instance,
    name: String,
}

impl Interface<'_> {
    fn function<Params, Results>(&mut self, function: &str) -> Result<TypedFunc<Params, Results>>
    where
        Params: ComponentNamedList + Lower,
        Results: ComponentNamedList + Lift,
    {
        let Interface { store, instance, name } = self;
        let interface = instance.get_export_index(&mut **store, None, name.as_str());
        let export = instance
            .get_export_index(&mut **store, interface.as_ref(), function)
            .with_context(|| format!("`{name}` is missing the export `{function}`; {REMEDY}"))?;
        instance.get_typed_func(&mut **store, export).map_err(|error| {
            anyhow!("its export `{function}` has the wrong type ({}); {REMEDY}", brief(&error))
        })
    }
}
