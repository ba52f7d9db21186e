//! cuBLAS, called with nothing in between.

use super::jobs::Job;
use super::raw::{self, Argument, Cell, Form, Function, RawCall};
use super::{Number, Operands, Outcome, Runner};
use anyblas::backend::ops::Factor;
use anyblas::backends::cuda::Cuda;
use anyblas::prelude::*;
use std::time::Instant;

/// A queue of its own lends it a stream and a handle with the recommended workspace.
pub struct Cublas(pub Queue<Cuda>);

impl Cublas {
    pub fn new(device: &Device) -> Outcome<Self> {
        Ok(Self(Queue::typed(device)?))
    }

    pub fn runner<'a, T: Number>(
        &'a mut self, job: &'a Job<T>, operands: &'a mut Operands<T>,
    ) -> Option<Runner<'a>> {
        let form = match job.raw.as_ref()? {
            RawCall { batch: 1, .. } => Form::Single,
            RawCall { name: "trsm", .. } => Form::Listed,
            _ => Form::Strided,
        };
        self.runner_in(form, job, operands)
    }

    pub fn runner_in<'a, T: Number>(
        &'a mut self, form: Form, job: &'a Job<T>, operands: &'a mut Operands<T>,
    ) -> Option<Runner<'a>> {
        let call = job.raw.as_ref()?.for_cublas();
        let mut routine = call.typed_name(T::TYPE);
        routine[..1].make_ascii_uppercase();
        let suffix = match form {
            Form::Single if matches!(call.name, "geam" | "dgmm") => "",
            Form::Single => "_v2",
            Form::Listed => "Batched",
            Form::Strided => "StridedBatched",
        };
        let name = format!("cublas{routine}{suffix}");
        // SAFETY: `Function` stands for any routine.
        let function: Function =
            self.0.host_task(|scope| unsafe { scope.cublas_function(&name) }).ok()?;
        let arguments = call.arguments(form);
        let cell = |argument: &Argument| match *argument {
            Argument::Factor(value) => Cell(Factor::encode(value, T::TYPE)),
            _ => Cell([0; 2]),
        };
        let cells: Vec<_> = arguments.iter().map(cell).collect();
        let is_stored = arguments.iter().any(|argument| matches!(argument, Argument::Stored(_)));
        let mut lists = Vec::new();
        if form == Form::Listed {
            let addresses = self.0.host_task(|scope| operands.addresses(scope)).ok()?;
            for (operand, first) in addresses.into_iter().enumerate() {
                let step = call.stride(operand) * size_of::<T>();
                let list: Vec<_> = (0..call.batch).map(|index| first + index * step).collect();
                lists.push(self.0.upload(&list).ok()?);
            }
        }
        Some(Box::new(move |calls| {
            let mut returned = Cell([0; 2]);
            let returned = &raw mut returned as usize;
            let (start, status) = self.0.host_task(|scope| {
                let mut addresses = operands.addresses(scope)?;
                for (address, list) in addresses.iter_mut().zip(&lists) {
                    *address = scope.read(list)?.as_ptr() as usize;
                }
                let word = |(argument, cell): (&Argument, &Cell)| match *argument {
                    Argument::Size(size) | Argument::Stride(_, size) | Argument::Flag(_, size) => {
                        size
                    }
                    Argument::Transpose(transpose) => transpose as usize,
                    Argument::Factor(_) => std::ptr::from_ref(cell) as usize,
                    Argument::Operand(operand) | Argument::Stored(operand) => addresses[operand],
                    Argument::Within(operand, bytes) => addresses[operand] + bytes,
                    Argument::Host(address) => address,
                    Argument::Returned => returned,
                };
                let handle = scope.cublas_handle()? as usize;
                if is_stored {
                    // SAFETY: it takes a handle and a mode, which lasts until the task ends.
                    unsafe {
                        let set_mode = scope.cublas_function("cublasSetPointerMode_v2")?;
                        raw::call(set_mode, &raw::words([handle, 1]));
                    }
                }
                let words =
                    raw::words([handle].into_iter().chain(arguments.iter().zip(&cells).map(word)));
                let start = Instant::now();
                // SAFETY: the job lists this routine's arguments, and sized its operands for them.
                Ok((
                    start,
                    (0..calls)
                        .fold(0, |worst, _| worst.max(unsafe { raw::call(function, &words) })),
                ))
            })?;
            self.0.synchronize()?;
            if status == 0 {
                Ok(start.elapsed())
            } else {
                Err(format!("{name} returned {status}").into())
            }
        }))
    }
}
