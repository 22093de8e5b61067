use std::alloc::{GlobalAlloc, Layout};
use std::cell::RefCell;
use std::rc::Rc;

use crate::heap::CountingAllocator;
use crate::queries::{Attribute, BinaryOperator, BoundAttribute, Operation, Source, ValueType};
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
            for row in 0..table.times_ns.len() {
                let values = table.columns.iter().map(|column| column.get(row).into_owned());
                rows.push((table.query, table.stamp(row), values.collect()));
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
    let (seen, largest_bytes) = emitted(|results| {
        let mut writer = results.table(rows);
        writer.copy_rows(&table, 0);
        writer.finish(&[1]);
    });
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

fn event(id: u64, time_ns: i64) -> Event {
    let stamp = Stamp { time_ns, trigger: Some(id), target: id };
    Event { source: Source::Raw(0), stamp, values: Box::new([Value::Int(id as i64)]) }
}

#[test]
fn events_are_released_in_order_as_soon_as_the_watermark_reaches_them() {
    for (batch_size, delay_ns) in [(1, 0), (1, 40), (7, 40), (100, 5), (100, 1_000)] {
        let time_ns = |id: u64| (id / 3) as i64 - (id * id * 7_919) as i64 % (delay_ns + 1);
        let events: Vec<Event> = (0..1_000).map(|id| event(id, time_ns(id))).collect();
        let mut reorder = Reorder::default();
        let mut released = Vec::new();
        let mut arrived = 0;
        for batch in events.chunks(batch_size) {
            for event in batch {
                reorder.add(Rc::new(event.clone()));
            }
            arrived += batch.len();
            let watermark_ns = arrived as i64 / 3 - delay_ns;
            released.extend(reorder.release(watermark_ns).map(|event| event.stamp.target));
            let due = events[..arrived].iter().filter(|event| event.time_ns() <= watermark_ns);
            assert_eq!(released.len(), due.count());
        }
        released.extend(reorder.release(i64::MAX).map(|event| event.stamp.target));
        let mut sorted: Vec<u64> = (0..1_000).collect();
        sorted.sort_by_key(|&id| time_ns(id));
        assert_eq!(released, sorted);
    }
}

#[test]
fn prev_reads_the_latest_bound_event_and_an_empty_slot_is_null() {
    let [first, second, candidate] = [1, 2, 3].map(|id| event(id, 0));
    let slots = [Some(&first), Some(&second), None];
    let attribute = Attribute::Field(0);
    let prev = Operation::Previous(vec![Some(attribute); 3]);
    let scope = BoundEvents::new(&slots).with_candidate(&candidate);
    assert_eq!(scope.read(&Operation::Current(attribute)), Value::Int(3));
    assert_eq!(scope.read(&Operation::Bound(BoundAttribute { slot: 2, attribute })), Value::Null);
    assert_eq!(scope.read(&prev), Value::Int(2));
    assert_eq!(scope.with_latest(0).read(&prev), Value::Int(1));
    assert_eq!(BoundEvents::new(&slots[2..]).read(&prev), Value::Null);
}
