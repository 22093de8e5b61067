//! The query language, the oracle, and the commands that test and explain them.

mod cases;
mod check;
mod conform;
mod trace;

/// A workload of payments with these `[[query]]` tables. `Refund` has no events.
fn payments(queries: &str) -> String {
    let head = r#"
        stream.Payment = { card = "string", amount = "int" }
        stream.Call = { card = "string" }
        stream.Refund = { card = "string" }

        [[source]]
        stream_column = "type"
        time = "ts"
        time_unit = "ns"
        csv = """
type,ts,card,amount
Payment,0,x,1
Payment,1,y,5
Call,2,y,
Payment,3,x,200
Payment,4,y,300
Payment,15,x,7
"""
"#;
    format!("{head}{queries}")
}

fn query(name: &str, text: &str) -> String {
    format!("[[query]]\nname = '{name}'\ntext = '''{text} '''\n")
}
