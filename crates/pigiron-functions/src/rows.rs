//! The Rust types that a function of single rows may take and give. They are resolved at compile
//! time, so `call.map::<(&str, i32), _>(|(text, n)| ...)` becomes one tight loop over the arrays.

use std::borrow::Cow;
use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BooleanArray, BooleanBuilder, NullBufferBuilder, PrimitiveArray,
    StringViewArray,
};
use arrow::buffer::NullBuffer;
use arrow::datatypes::{Decimal128Type, Float32Type, Float64Type, Int32Type, Int64Type};
use pigiron_types::Type;
use pigiron_values::datetime::DateTime;
use pigiron_values::{
    BytesBuilder, Column, Result, TextBuilder, ValueError, Views, arrow_type, bytes_to_text,
};

pub(crate) trait Args<'a>: Sized {
    type Readers;

    fn readers(columns: &'a [Column]) -> Result<Self::Readers>;
    fn get(readers: &Self::Readers, row: usize) -> Option<Self>;
}

pub(crate) struct Slots<'a, V> {
    values: V,
    nulls: Option<&'a NullBuffer>,
    mask: usize,
}

macro_rules! argument {
    ($rust:ty, $values:ty, |$array:ident| $downcast:expr, |$slots:ident, $row:ident| $read:expr) => {
        impl<'a> Args<'a> for $rust {
            type Readers = Slots<'a, $values>;

            fn readers(columns: &'a [Column]) -> Result<Self::Readers> {
                let column = columns.first().ok_or_else(|| ValueError::new("an argument is missing"))?;
                let $array = column.array();
                let values = $downcast.ok_or_else(|| ValueError::expected("another type", $array))?;
                Ok(Slots {
                    values,
                    nulls: $array.nulls().filter(|nulls| nulls.null_count() > 0),
                    mask: column.mask(),
                })
            }

            #[inline(always)]
            fn get(slots: &Self::Readers, row: usize) -> Option<Self> {
                let ($slots, $row) = (slots.values, row & slots.mask);
                if slots.nulls.is_some_and(|nulls| nulls.is_null($row)) { None } else { Some($read) }
            }
        }
    };
}

argument!(bool, &'a BooleanArray, |array| array.as_boolean_opt(), |values, row| values.value(row));
argument!(&'a str, &'a StringViewArray, |array| array.as_string_view_opt(), |values, row| values.value(row));
argument!(&'a [u8], Views<'a>, |array| Views::of(array).ok(), |values, row| values.get(row));

impl<'a, A: Args<'a>> Args<'a> for Option<A> {
    type Readers = A::Readers;

    fn readers(columns: &'a [Column]) -> Result<Self::Readers> {
        A::readers(columns)
    }

    #[inline(always)]
    fn get(readers: &Self::Readers, row: usize) -> Option<Self> {
        Some(A::get(readers, row))
    }
}

macro_rules! arguments {
    ($($name:ident $index:tt),*) => {
        impl<'a, $($name: Args<'a>),*> Args<'a> for ($($name,)*) {
            type Readers = ($($name::Readers,)*);

            fn readers(columns: &'a [Column]) -> Result<Self::Readers> {
                Ok(($($name::readers(columns.get($index..).unwrap_or_default())?,)*))
            }

            #[inline(always)]
            fn get(readers: &Self::Readers, row: usize) -> Option<Self> {
                Some(($($name::get(&readers.$index, row)?,)*))
            }
        }
    };
}

arguments!(A 0, B 1);
arguments!(A 0, B 1, C 2);
arguments!(A 0, B 1, C 2, D 3);

pub(crate) trait Output<'a> {
    type Builder;

    fn builder(source: Option<Views<'a>>, rows: usize) -> Self::Builder;
    fn push(self, out: &mut Self::Builder, row: usize) -> Result<()>;
    fn push_null(out: &mut Self::Builder);
    fn finish(out: Self::Builder) -> ArrayRef;
}

macro_rules! fixed_width {
    ($($rust:ty, $native:ty, $arrow:ty, $pig:expr, $unpack:expr, $pack:expr;)*) => {$(
        argument!(
            $rust,
            &'a [$native],
            |array| array.as_primitive_opt::<$arrow>().map(|array| &array.values()[..]),
            |values, row| $unpack(values[row])
        );

        impl<'a> Output<'a> for $rust {
            type Builder = (Vec<$native>, NullBufferBuilder);

            fn builder(_: Option<Views<'a>>, rows: usize) -> Self::Builder {
                (Vec::with_capacity(rows), NullBufferBuilder::new(rows))
            }

            #[inline(always)]
            fn push(self, (values, nulls): &mut Self::Builder, _: usize) -> Result<()> {
                values.push($pack(self));
                nulls.append_non_null();
                Ok(())
            }

            fn push_null((values, nulls): &mut Self::Builder) {
                values.push(Default::default());
                nulls.append_null();
            }

            fn finish((values, mut nulls): Self::Builder) -> ArrayRef {
                Arc::new(PrimitiveArray::<$arrow>::new(values.into(), nulls.finish()).with_data_type(arrow_type(&$pig)))
            }
        }
    )*};
}

fixed_width! {
    i32, i32, Int32Type, Type::Int, i32::from, i32::from;
    i64, i64, Int64Type, Type::Long, i64::from, i64::from;
    f32, f32, Float32Type, Type::Float, f32::from, f32::from;
    f64, f64, Float64Type, Type::Double, f64::from, f64::from;
    DateTime, i128, Decimal128Type, Type::DateTime, DateTime::unpack, DateTime::pack;
}

impl<'a> Output<'a> for bool {
    type Builder = BooleanBuilder;

    fn builder(_: Option<Views<'a>>, rows: usize) -> BooleanBuilder {
        BooleanBuilder::with_capacity(rows)
    }

    #[inline(always)]
    fn push(self, out: &mut BooleanBuilder, _: usize) -> Result<()> {
        out.append_value(self);
        Ok(())
    }

    fn push_null(out: &mut BooleanBuilder) {
        out.append_null();
    }

    fn finish(mut out: BooleanBuilder) -> ArrayRef {
        Arc::new(out.finish())
    }
}

/// Borrowed text that lies within the row's first argument becomes a view of it.
impl<'a> Output<'a> for Cow<'_, str> {
    type Builder = (TextBuilder<'a>, bool);

    fn builder(source: Option<Views<'a>>, rows: usize) -> Self::Builder {
        source.map_or_else(
            || (TextBuilder::new(rows), false),
            |source| (TextBuilder::sharing(source, rows), true),
        )
    }

    #[inline(always)]
    fn push(self, (out, sharing): &mut Self::Builder, row: usize) -> Result<()> {
        if *sharing {
            out.push_part(row, &self)
        } else {
            out.push(&self)
        }
        Ok(())
    }

    fn push_null((out, _): &mut Self::Builder) {
        out.push_null();
    }

    fn finish((out, _): Self::Builder) -> ArrayRef {
        out.finish()
    }
}

/// Text that a closure appends to a buffer. It gives false for null.
pub(crate) struct Written<F: FnOnce(&mut Vec<u8>) -> Result<bool>>(pub F);

pub(crate) struct Writer {
    texts: BytesBuilder<'static>,
}

impl Writer {
    pub fn new(rows: usize) -> Writer {
        Writer { texts: BytesBuilder::new(rows) }
    }

    /// `write` appends one value, and gives false for null.
    #[inline(always)]
    pub fn write(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Result<bool>) -> Result<()> {
        self.texts.push_with(write)
    }

    pub fn into_bytes(self) -> ArrayRef {
        self.texts.finish()
    }

    pub fn into_text(self) -> ArrayRef {
        Arc::new(bytes_to_text(self.into_bytes().as_binary_view()))
    }
}

impl<'a, F: FnOnce(&mut Vec<u8>) -> Result<bool>> Output<'a> for Written<F> {
    type Builder = Writer;

    fn builder(_: Option<Views<'a>>, rows: usize) -> Writer {
        Writer::new(rows)
    }

    #[inline(always)]
    fn push(self, out: &mut Writer, _: usize) -> Result<()> {
        out.write(self.0)
    }

    fn push_null(out: &mut Writer) {
        out.texts.push_null();
    }

    fn finish(out: Writer) -> ArrayRef {
        out.into_text()
    }
}

/// A type that is pushed as another is.
macro_rules! output_as {
    ([$($generics:tt)*] $outer:ty => $inner:ty, |$value:ident, $out:ident, $row:ident| $push:expr) => {
        impl<'a, $($generics)*> Output<'a> for $outer {
            type Builder = <$inner as Output<'a>>::Builder;

            fn builder(source: Option<Views<'a>>, rows: usize) -> Self::Builder {
                <$inner>::builder(source, rows)
            }

            #[inline(always)]
            fn push(self, $out: &mut Self::Builder, $row: usize) -> Result<()> {
                let $value = self;
                $push
            }

            fn push_null(out: &mut Self::Builder) {
                <$inner>::push_null(out);
            }

            fn finish(out: Self::Builder) -> ArrayRef {
                <$inner>::finish(out)
            }
        }
    };
}

output_as!([] &str => Cow<'a, str>, |text, out, row| Cow::Borrowed(text).push(out, row));
output_as!([] String => Cow<'a, str>, |text, out, row| Cow::<str>::Owned(text).push(out, row));
output_as!([R: Output<'a>] Result<R> => R, |result, out, row| result?.push(out, row));
output_as!([R: Output<'a>] Option<R> => R, |option, out, row| match option {
    Some(value) => value.push(out, row),
    None => {
        R::push_null(out);
        Ok(())
    }
});
