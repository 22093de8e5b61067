use crate::format::ResultLine;
use crate::model::QueryResult;
use crate::query::Network;

impl ResultLine {
    pub fn new(network: &Network, result: QueryResult) -> ResultLine {
        let QueryResult { time_ns, query, trigger, target, values } = result;
        let query = network.queries[query as usize].name.clone();
        ResultLine { query, time: time_ns, trigger, target, values }
    }
}
