//! Adds up those of a method's lines and sites that are the same one, and puts them in order.

use crate::model::Method;
use std::cmp::Ordering;

impl Method {
    /// Also drops the lines that have no figure.
    pub(crate) fn join_lines(&mut self) {
        self.lines
            .retain(|it| it.count.is_some() || it.total_ns > 0 || it.self_ns > 0 || it.self_waiting_ns > 0);
        join(
            &mut self.lines,
            |a, b| (&a.file, a.line).cmp(&(&b.file, b.line)),
            |sum, line| {
                sum.count = line.count.map(|count| count + sum.count.unwrap_or(0)).or(sum.count);
                sum.self_ns += line.self_ns;
                sum.total_ns = sum.total_ns.saturating_add(line.total_ns);
                sum.self_waiting_ns += line.self_waiting_ns;
                sum.self_samples += line.self_samples;
            },
        );
    }

    pub(crate) fn join_sites(&mut self) {
        join(
            &mut self.sites,
            |a, b| (&a.file, a.line, a.kind, &a.target).cmp(&(&b.file, b.line, b.kind, &b.target)),
            |sum, site| sum.count += site.count,
        );
    }
}

fn join<T>(list: &mut Vec<T>, order: fn(&T, &T) -> Ordering, add: fn(&mut T, &T)) {
    list.sort_by(order);
    list.dedup_by(|next, sum| {
        let is_same = order(next, sum).is_eq();
        if is_same {
            add(sum, next);
        }
        is_same
    });
}
