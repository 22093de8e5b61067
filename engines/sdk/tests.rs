use std::alloc::{GlobalAlloc, Layout};
use std::cell::RefCell;
use std::rc::Rc;

use crate::heap::CountingAllocator;
use crate::queries::{BinaryOperator, ValueType};
use crate::*;

type Emitted = (u32, Stamp, Vec<Value<'static>>);

/// The results that `write` emits, and the size in bytes of its largest `emit`.
fn emitted(write: impl FnOnce(&mut Results)) -> (Vec<Emitted>, usize) {
    let seen = Rc::new(RefCell::new((Vec::new(), 0)));
    let sink = Rc::clone(&seen);
    host::set_sink(move |bytes| {
        let (rows, largest) = &mut *sink.borrow_mut();
        *largest = bytes.len().max(*largest);
        for table in ResultTable::read_all(bytes) {
            for (row, &time_ns) in table.times_ns.iter().enumerate() {
                let trigger = Some(table.triggers[row]).filter(|&id| id != NO_TRIGGER);
                let values = table.columns.iter().map(|column| column.get(row).into_owned());
                let stamp = Stamp { time_ns, trigger, target: table.targets[row] };
                rows.push((table.query, stamp, values.collect()));
            }
        }
    });
    let mut results = Results::default();
    write(&mut results);
    results.flush();
    seen.take()
}

#[test]
fn rows_of_every_type_and_nulls_come_out_as_they_went_in() {
    let row = |n: i64| -> Emitted {
        let text = Value::Text("é".repeat(n as usize % 7).into());
        let mut values = vec![Value::Int(n), Value::Float(0.5), text, Value::Boolean(n % 2 == 0)];
        values[n as usize % 3] = Value::Null;
        let trigger = (n % 5 != 0).then_some(n as u64);
        (3, Stamp { time_ns: -n, trigger, target: 7 }, values)
    };
    let rows: Vec<Emitted> = (0..2_000).map(row).collect();
    let (seen, _) = emitted(|results| {
        use ValueType::{Boolean, Float, Int, Text};
        results.declare(3, [Int, Float, Text, Boolean].into_iter());
        for (query, stamp, values) in &rows {
            results.push(*query, *stamp, values.iter().map(Value::borrowed));
        }
    });
    assert_eq!(seen, rows);
}

#[test]
fn a_table_beyond_16_mib_is_split_with_its_nulls_and_text() {
    let (rows, width) = (4_001, 10_000);
    let bytes: Vec<u8> = (0..rows).flat_map(|row| vec![b'a' + (row % 26) as u8; width]).collect();
    let offsets: Vec<u32> = (0..=rows).map(|row| (row * width) as u32).collect();
    let validity: Vec<u64> = (0..63).map(|word| 0x9e37_79b9_7f4a_7c15 >> (word % 9)).collect();
    let values = Values::Text(Texts { offsets: &offsets, bytes: &bytes });
    let column = Column { validity: Some(&validity), values };
    let ids: Vec<u64> = (0..rows as u64).collect();
    let (times_ns, columns) = (&vec![0; rows], vec![column]);
    let table = ResultTable { query: 1, times_ns, triggers: &ids, targets: &ids, columns };
    let (seen, largest_bytes) = emitted(|results| table.write(results.table(rows), 0, &[1]));
    assert!(largest_bytes <= 16 << 20);
    assert_eq!(seen.len(), rows);
    for (row, (_, stamp, values)) in seen.iter().enumerate() {
        assert!(stamp.target == row as u64 && values[0] == column.get(row), "row {row}");
    }
}

#[test]
fn a_shared_table_reaches_each_of_its_queries() {
    for rows in [1, 30, 100, 5_000] {
        let queries: Vec<u32> = (0..50).collect();
        let (seen, _) = emitted(|results| {
            for _ in 0..2 {
                let mut table = results.table(rows);
                let (times, triggers, targets) = table.stamps();
                times.fill(1);
                triggers.fill(2);
                targets.fill(3);
                table.finish(&queries);
            }
        });
        let stamp = Stamp { time_ns: 1, trigger: Some(2), target: 3 };
        let once = queries.iter().flat_map(|&query| vec![(query, stamp, vec![]); rows]);
        assert_eq!(seen, once.clone().chain(once).collect::<Vec<_>>());
    }
}

#[test]
fn like_counts_characters_and_backtracks() {
    let matching = [("né", "n_"), ("abab", "%ab"), ("", "%%"), ("a%b", "a%b"), ("éé", "%_é")];
    for (text, pattern) in matching {
        assert!(like(text.as_bytes(), pattern.as_bytes()), "{text} {pattern}");
    }
    for (text, pattern) in [("né", "n__"), ("aba", "%ab"), ("", "_"), ("A", "a"), ("é", "%__")] {
        assert!(!like(text.as_bytes(), pattern.as_bytes()), "{text} {pattern}");
    }
}

#[test]
fn arithmetic_wraps_and_gives_null_where_it_has_no_answer() {
    use BinaryOperator::{Divide, Multiply, Remainder};
    use Value::{Float, Int, Null};
    assert_eq!(binary(Divide, &Int(i64::MIN), &Int(-1)), Int(i64::MIN));
    assert_eq!(binary(Remainder, &Int(-7), &Int(2)), Int(-1));
    assert_eq!(binary(Divide, &Int(1), &Int(0)), Null);
    assert_eq!(binary(Remainder, &Float(1.0), &Float(0.0)), Null);
    assert_eq!(binary(Multiply, &Float(1e200), &Float(1e200)), Null);
}

#[test]
fn the_allocator_counts_what_is_live() {
    let allocator = CountingAllocator::new();
    let layout = |size| Layout::from_size_align(size, 8).unwrap();
    // SAFETY: the block is resized and freed with the layout that it has at the time.
    unsafe {
        let block = allocator.realloc(allocator.alloc(layout(100)), layout(100), 40);
        assert_eq!(allocator.heap().live_bytes, 40);
        allocator.dealloc(block, layout(40));
    }
    assert_eq!(allocator.heap().live_bytes, 0);
}
