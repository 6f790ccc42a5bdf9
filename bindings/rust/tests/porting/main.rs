//! One conformance test for each table of docs/porting.md.
use isokern::{Context, Element, Result, View, ViewMut};
use std::collections::BTreeSet;

mod fuel;
mod nuvec;
mod scirs2;
mod tenferro;

const NAN: f32 = f32::NAN;

/// The names in the first column of a backend's table that no check has covered yet.
struct Table(BTreeSet<&'static str>);

impl Table {
    fn of(backend: &str) -> Self {
        let guide = include_str!("../../../../docs/porting.md");
        let section = guide.split("\n## ").find(|text| text.starts_with(backend));
        let rows = section.unwrap().lines().filter(|line| line.starts_with('|'));
        let first_cells = rows.map(|row| row.split('|').nth(1).unwrap());
        Self(first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect())
    }

    fn cover(&mut self, name: &str, holds: bool) {
        assert!(holds, "{name} is wrong");
        assert!(self.0.remove(name), "{name} is not in the table");
    }

    fn check<T: Copy + Into<f64>>(&mut self, name: &str, actual: Vec<T>, expected: &[f32]) {
        let actual: Vec<f64> = actual.into_iter().map(Into::into).collect();
        let close = |(a, &e): (&f64, &f32)| (a - f64::from(e)).abs() <= 1e-6 * a.abs().max(1.0);
        let holds = actual.len() == expected.len() && actual.iter().zip(expected).all(close);
        assert!(holds, "{name} gives {actual:?}, not {expected:?}");
        self.cover(name, holds);
    }

    fn finish(self) {
        assert!(self.0.is_empty(), "not exercised: {:?}", self.0);
    }
}

fn view<'a, T: Element>(data: &'a [T], shape: &[usize]) -> View<'a> {
    View::new(data, shape).unwrap()
}

/// What a call leaves in a row-major output that starts as `values`.
fn update<T: Element>(
    mut values: Vec<T>,
    shape: &[usize],
    call: impl FnOnce(&Context, &ViewMut) -> Result,
) -> Vec<T> {
    call(&Context::default(), &ViewMut::new(&mut values, shape).unwrap()).unwrap();
    values
}

fn output<T: Element + Default>(
    shape: &[usize],
    call: impl FnOnce(&Context, &ViewMut) -> Result,
) -> Vec<T> {
    update(vec![T::default(); shape.iter().product()], shape, call)
}

fn floats(shape: &[usize], call: impl FnOnce(&Context, &ViewMut) -> Result) -> Vec<f32> {
    output(shape, call)
}

fn unary(op: isokern::UnaryOp, x: f32) -> Vec<f32> {
    floats(&[], |ctx, out| ctx.unary(op, out, &View::scalar(&x)))
}

fn binary<T: Element + Default>(op: isokern::BinaryOp, a: f32, b: f32) -> Vec<T> {
    output(&[], |ctx, out| ctx.binary(op, out, &View::scalar(&a), &View::scalar(&b)))
}
