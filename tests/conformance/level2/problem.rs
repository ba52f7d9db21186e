//! A case's operands, and the model that it is judged by.

use super::call::{Arguments, Callable};
use super::case::{Case, Family::*};
use crate::support::{Data, Draw, Operand, Place, Role, Uploaded, Wide, routed_queues};
use anyblas::blas::{Coefficient, Diag, Transpose};
use anyblas::{Complex64, Geometry, Queue, Result, Route, Routing, Scalar, ScalarType};
use fastrand::Rng;

const NAN: Complex64 = Complex64::new(f64::NAN, f64::NAN);

/// A is one long column, whose gaps hold NaN if it is an input and must keep their values if not.
pub struct Problem {
    case: Case,
    pub operands: [Operand; 3],
    expected: Vec<Wide>,
    /// What the error of any member of the batch is measured against.
    scale: f64,
}

fn at(operand: &Operand, member: usize, index: usize) -> Complex64 {
    operand.at(Transpose::No, member, index, 0)
}

impl Problem {
    pub fn new(rng: &mut Rng, ty: ScalarType, mut case: Case) -> Self {
        let (family, zero) = (case.routine.0, Complex64::ZERO);
        if family.is_triangular() {
            case.factors = [Complex64::ONE, zero];
        }
        if !ty.is_complex() || family == Her {
            case.factors = case.factors.map(|factor| factor.re.into());
        }
        let input = if case.factors[0] == zero { Role::Ignored } else { Role::Read };
        let mut roles = [input; 3];
        let is_empty = case.m == 0 || case.n == 0;
        let is_overwritten = family.output() == 2 && case.factors[1] == zero && !is_empty;
        roles[family.output()] = if is_overwritten { Role::Overwritten } else { Role::Updated };
        let ([x, y], [incx, incy]) = (case.lens(), case.incs);
        let operands = [0, 1, 2].map(|i| {
            let (rows, row_stride) = [(case.spans()[0], 1), (x, incx), (y, incy)][i];
            let (batch, batch_stride) = (case.batch, case.strides[i] as isize);
            let geometry =
                Geometry { rows, cols: 1, batch, row_stride, col_stride: 0, batch_stride };
            let place = Place { geometry, offset: rng.usize(..4), ld: 0, stride: 0 };
            Operand::draw(rng, ty, case.data, place, roles[i])
        });
        let mut problem = Self { case, operands, expected: Vec::new(), scale: 0.0 };
        match family.output() {
            0 => problem.model_update(),
            _ => {
                problem.shape_matrix(rng, ty);
                problem.model_product(ty);
            }
        }
        problem
    }

    /// Puts NaN in all of A that must not be used, and keeps a solve exact or well conditioned.
    fn shape_matrix(&mut self, rng: &mut Rng, ty: ScalarType) {
        let Case { routine: (family, _), diag, data, .. } = self.case;
        let mut is_diagonal = vec![None; self.case.spans()[0]];
        self.case.elements().for_each(|(i, j, position)| is_diagonal[position] = Some(i == j));
        let shrink = 0.25 / self.case.lines().0.min(self.case.n).next_power_of_two() as f64;
        let turn = if ty.is_complex() { Complex64::I } else { -Complex64::ONE };
        self.operands[0].change(|_, position, _, value| match (is_diagonal[position], family) {
            (None, _) => NAN,
            (Some(true), Hemv) => Complex64::new(value.re, f64::NAN),
            (Some(true), Trmv | Trsv) if diag == Diag::Unit => NAN,
            (Some(true), Trsv) if data == Data::Integers => {
                turn.powu(rng.u32(..4)) * rng.pick(&[1.0, 2.0])
            }
            (Some(true), Trsv) => nearest(ty, value / 4.0 + turn.powu(rng.u32(..4))),
            (Some(false), Trsv) if data == Data::Fractions => value * shrink,
            _ => value,
        });
    }

    /// A solve's answer is the x that was drawn, and its product becomes the right-hand side.
    fn model_product(&mut self, ty: ScalarType) {
        let Case { routine: (family, _), trans, diag, factors: [alpha, beta], .. } = self.case;
        let ([a, x, _], output) = (&self.operands, &self.operands[family.output()]);
        let len = output.place.geometry.rows;
        let (mut sums, mut squares) = (vec![Wide::default(); len * self.case.batch], 0.0);
        for member in (0..self.case.batch).filter(|_| alpha != Complex64::ZERO) {
            let mut add = |row: usize, col, element: Complex64| {
                sums[member * len + row].add_product(element, at(x, member, col));
                squares += element.norm_sqr();
            };
            for (i, j, position) in self.case.elements() {
                let stored = at(a, member, position);
                match (family, trans) {
                    (Hemv, _) if i == j => add(i, i, stored.re.into()),
                    (Hemv, _) => [(i, j, stored), (j, i, stored.conj())]
                        .into_iter()
                        .for_each(|(row, col, element)| add(row, col, element)),
                    (Trmv | Trsv, _) if i == j && diag == Diag::Unit => add(i, i, Complex64::ONE),
                    (_, Transpose::No) => add(i, j, stored),
                    (_, Transpose::Yes) => add(j, i, stored),
                    (_, Transpose::Conj) => add(j, i, stored.conj()),
                }
            }
        }
        let beta = if self.case.m == 0 || self.case.n == 0 { Complex64::ONE } else { beta };
        let old = |(member, index, _)| at(output, member, index);
        let finish = |(sum, old): (&Wide, Complex64)| {
            let mut value = if family == Trsv { Wide::default() } else { sum.scaled(alpha) };
            value.add_product(if family == Trsv { Complex64::ONE } else { beta }, old);
            value
        };
        self.expected = sums.iter().zip(output.place.indices().map(old)).map(finish).collect();
        if self.case.batch > 0 {
            let terms = self.case.lens()[0].min(self.case.lines().0.max(1) * 2) as f64;
            let matrix_norm =
                if family == Trsv { 2.0 } else { (squares / self.case.batch as f64).sqrt() };
            self.scale = (terms + 2.0).sqrt() * alpha.norm().max(1.0) * matrix_norm * x.norm(0)
                + 2.0 * beta.norm().max(1.0) * output.norm(0);
        }
        if family == Trsv {
            self.operands[1].change(|_, index, _, _| nearest(ty, sums[index].rounded()));
        }
    }

    fn model_update(&mut self) {
        let (Case { routine: (family, _), factors: [alpha, _], .. }, one) =
            (self.case, Complex64::ONE);
        let [a, x, y] = &self.operands;
        let y = if family == Her { x } else { y };
        let wide = |first, second| {
            let mut product = Wide::default();
            product.add_product(first, second);
            product
        };
        self.expected = a.place.indices().map(|(_, index, _)| wide(one, at(a, 0, index))).collect();
        for (i, j, position) in self.case.elements().filter(|_| alpha != Complex64::ZERO) {
            let right = if family == Geru { at(y, 0, j) } else { at(y, 0, j).conj() };
            let old = at(a, 0, position);
            let mut value =
                wide(one, if i == j && !family.is_general() { old.re.into() } else { old });
            value.add_scaled(wide(at(x, 0, i), right), alpha);
            if family == Her2 {
                value.add_scaled(wide(at(y, 0, i), at(x, 0, j).conj()), alpha.conj());
            }
            self.expected[position] = value;
        }
        self.scale = 2.0 * (alpha.norm().max(1.0) * x.norm(0) * y.norm(0) + a.norm(0));
    }

    /// Says what is wrong with the output's buffer after the call.
    pub fn judge(&self, result: Vec<Complex64>) -> Result<(), String> {
        self.operands[self.case.routine.0.output()].judge(result, &self.expected, &|_| self.scale)
    }

    pub fn upload<T: Scalar>(&self, q: &mut Queue) -> Result<[Uploaded<T>; 3]> {
        let [a, x, y] = &self.operands;
        Ok([a.upload(q)?, x.upload(q)?, y.upload(q)?])
    }

    /// Makes the call, and returns the output's buffer.
    pub fn run<T: Callable>(&self, q: &mut Queue) -> Result<Vec<Complex64>> {
        fn factor<T: Scalar>(
            stored: &anyblas::Buffer<T>, value: T, is_on_device: bool,
        ) -> Coefficient<'_, T> {
            if is_on_device { stored.into() } else { value.into() }
        }
        let (mut uploaded, case) = (self.upload::<T>(q)?, &self.case);
        let (values, real) = (case.factors.map(T::narrow), T::Real::narrow(case.factors[0]));
        let stored = [q.upload(&values[..1])?, q.upload(&values[1..])?];
        let stored_real = q.upload(&[real])?;
        let arguments = Arguments {
            factors: [0, 1].map(|i| factor(&stored[i], values[i], case.are_on_device[i])),
            real_alpha: factor(&stored_real, real, case.are_on_device[0]),
            operands: uploaded.each_mut().map(Uploaded::slice_mut),
        };
        T::call(q, case, arguments).1?;
        let output = case.routine.0.output();
        for input in (0..3).filter(|&operand| operand != output) {
            assert!(uploaded[input].is_unchanged(q)?, "an input was written in {case:?}");
        }
        uploaded[output].download(q)
    }
}

fn nearest(ty: ScalarType, value: Complex64) -> Complex64 {
    if ty.real() == ScalarType::F32 { anyblas::Complex32::narrow(value).widen() } else { value }
}

/// Judges cases in one type under every routing.
pub struct Checker {
    pub rng: Rng,
    ty: ScalarType,
    run: fn(&Problem, &mut Queue) -> Result<Vec<Complex64>>,
    queues: [(Routing, Queue); 3],
}

impl Checker {
    /// Each type draws different cases from one `seed`.
    pub fn new<T: Callable>(seed: u64) -> Self {
        let rng = Rng::with_seed(4 * seed + T::TYPE as u64);
        Self { rng, ty: T::TYPE, run: Problem::run::<T>, queues: routed_queues() }
    }

    /// Returns the routes under `Fastest`, `PreferVendor` and `PreferKernels`.
    pub fn check(&mut self, case: Case) -> Vec<Route> {
        self.try_check(case).unwrap_or_else(|fault| panic!("{fault}"))
    }

    pub fn try_check(&mut self, case: Case) -> Result<Vec<Route>, String> {
        self.routes(case, |_| true)
    }

    /// Not by the vendor, for a case on which that is slow.
    pub fn check_ours(&mut self, case: Case) {
        self.routes(case, |routing| routing != Routing::PreferVendor)
            .unwrap_or_else(|fault| panic!("{fault}"));
    }

    fn routes(&mut self, case: Case, is_tried: fn(Routing) -> bool) -> Result<Vec<Route>, String> {
        let problem = Problem::new(&mut self.rng, self.ty, case);
        let route = |(routing, q): &mut (Routing, Queue)| {
            let result = (self.run)(&problem, q).map_err(|error| error.to_string());
            let route = q.last_route();
            match result.and_then(|result| problem.judge(result)) {
                Ok(()) => Ok(route.expect("a call that succeeds has a route")),
                Err(fault) => Err(format!("{fault}; {routing:?}, last route {route:?}; {case:?}")),
            }
        };
        self.queues.iter_mut().filter(|(routing, _)| is_tried(*routing)).map(route).collect()
    }
}
