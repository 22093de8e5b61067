use super::{Rc, Reader, Writer};
use crate::{Event, Reorder, Stamp, Value};

fn event(time_ns: i64) -> Rc<Event> {
    let stamp = Stamp { time_ns, trigger: Some(7), target: 3 };
    Rc::new(Event::derived(0, stamp, [Value::from("text".to_string()), 0.1.into()].into_iter()))
}

#[test]
fn a_shared_event_is_stored_once_and_is_shared_again() {
    let shared = event(5);
    let mut reorder = Reorder::default();
    for event in [event(9), shared.clone(), event(1)] {
        reorder.add(event.0);
    }
    assert_eq!(reorder.release(2).count(), 1);
    let write = |owners: usize| {
        Writer::collect(|state| {
            state.put(&reorder);
            state.put(&vec![shared.clone(); owners]);
        })
    };
    assert_eq!(write(100).len(), write(1).len() + 99 * 2);

    let read = |state: &mut Reader<'_>| {
        let (mut reorder, owners): (Reorder, Vec<Rc<Event>>) = (state.take()?, state.take()?);
        let released: Vec<_> = reorder.release(i64::MAX).collect();
        assert_eq!(released, [shared.0.clone(), event(9).0]);
        assert!(owners.iter().all(|owner| std::rc::Rc::ptr_eq(&owner.0, &released[0])));
        Ok(())
    };
    Reader::read_all(&write(3), read).unwrap();
}

#[test]
fn reading_less_or_more_than_was_written_is_an_error() {
    let bytes = Writer::collect(|state| state.put(&(1_u8, 2_u8)));
    let less = Reader::read_all(&bytes, |state| state.take::<u8>().map(drop));
    assert!(less.unwrap_err().contains("1 bytes unread"));
    let more = Reader::read_all(&bytes, |state| state.take::<[u8; 3]>().map(drop));
    assert!(more.unwrap_err().contains("[u8; 3]"));
}
