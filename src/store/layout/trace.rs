//! Finds the layout of types by pretending to read them.

use std::any::type_name;
use std::collections::BTreeMap;

use serde::de::value::{Error, U32Deserializer};
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error as _, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};
use serde::forward_to_deserialize_any;

use super::Shape;

type Result<T> = std::result::Result<T, Error>;

#[derive(Default)]
pub struct Tracer {
    lines: BTreeMap<String, Shape>,
    /// The line of each struct and enum, by the type's full name.
    names: BTreeMap<&'static str, String>,
    /// Of each enum, the variants that have been seen whole.
    variants: BTreeMap<&'static str, Vec<(String, Shape)>>,
    /// Counts the visits to enums that have more to show.
    unfinished: usize,
    /// Of the values that have just been read.
    shapes: Vec<Shape>,
}

impl Tracer {
    pub fn add<T: DeserializeOwned>(&mut self, name: &str) {
        loop {
            self.unfinished = 0;
            T::deserialize(&mut *self).unwrap_or_else(|error| panic!("{name}: {error}"));
            let shape = self.pop();
            if self.unfinished == 0 {
                return drop(self.lines.insert(name.into(), shape));
            }
        }
    }

    /// The layout file, with a line for each type.
    pub fn file(&self) -> String {
        let line = |(name, shape)| format!("{name:?}: {}", serde_json::to_string(shape).unwrap());
        format!("{{\n{}\n}}\n", Vec::from_iter(self.lines.iter().map(line)).join(",\n"))
    }

    fn pop(&mut self) -> Shape {
        self.shapes.pop().expect("each value leaves its shape")
    }

    fn define(&mut self, full_name: &'static str, short: &str, shape: Shape) {
        let mut free =
            (1..).map(|n| if n == 1 { short.to_owned() } else { format!("{short} {n}") });
        let name = self.names.entry(full_name);
        let name = name.or_insert_with(|| free.find(|it| !self.lines.contains_key(it)).unwrap());
        self.lines.insert(name.clone(), shape);
        self.shapes.push(Shape::See(name.clone()));
    }

    fn fields<'de, V: Visitor<'de>>(&mut self, names: &[&str], visitor: V) -> Result<V::Value> {
        let before = self.shapes.len();
        let value = visitor.visit_seq(Values(self, names.len()))?;
        let shapes = self.shapes.split_off(before);
        assert_eq!(shapes.len(), names.len(), "an alias hides which field is which");
        self.shapes.push(Shape::Struct(names.iter().map(|&it| it.into()).zip(shapes).collect()));
        Ok(value)
    }
}

macro_rules! leaves {
    ($($method:ident: $shape:ident, $visit:ident($($value:expr)?);)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.shapes.push(Shape::$shape);
            visitor.$visit($($value)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Tracer {
    type Error = Error;

    leaves! {
        deserialize_unit: Unit, visit_unit();
        deserialize_bool: Bool, visit_bool(true);
        deserialize_u8: U8, visit_u8(1);
        deserialize_u16: U16, visit_u8(1);
        deserialize_u32: U32, visit_u8(1);
        deserialize_u64: U64, visit_u8(1);
        deserialize_i8: I8, visit_u8(1);
        deserialize_i16: I16, visit_u8(1);
        deserialize_i32: I32, visit_u8(1);
        deserialize_i64: I64, visit_u8(1);
        deserialize_f32: F32, visit_f32(1.0);
        deserialize_f64: F64, visit_f64(1.0);
        deserialize_char: Char, visit_char('a');
        deserialize_str: Str, visit_str("a");
        deserialize_string: Str, visit_str("a");
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let value = visitor.visit_some(&mut *self)?;
        let shape = Shape::Option(self.pop().into());
        self.shapes.push(shape);
        Ok(value)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let value = visitor.visit_seq(Values(self, 1))?;
        let shape = Shape::Seq(self.pop().into());
        self.shapes.push(shape);
        Ok(value)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let value = visitor.visit_map(Values(self, 1))?;
        let (values, keys) = (self.pop(), self.pop());
        self.shapes.push(Shape::Map(keys.into(), values.into()));
        Ok(value)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        let value = visitor.visit_seq(Values(self, length))?;
        let shapes = self.shapes.split_off(self.shapes.len() - length);
        self.shapes.push(Shape::Tuple(shapes));
        Ok(value)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        let value = self.fields(fields, visitor)?;
        let shape = self.pop();
        self.define(type_name::<V::Value>(), name, shape);
        Ok(value)
    }

    /// Each visit tries the first variant that has not been seen whole.
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &str,
        all: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        let (full_name, before) = (type_name::<V::Value>(), self.unfinished);
        let seen = self.variants.entry(full_name).or_default().len();
        let value = visitor.visit_enum(Values(self, seen % all.len()))?;
        let shape = self.pop();
        let variants = self.variants.entry(full_name).or_default();
        if seen < all.len() && self.unfinished == before {
            variants.push((all[seen].into(), shape));
        }
        self.unfinished += usize::from(variants.len() < all.len());
        let shape = Shape::Enum(variants.clone());
        self.define(full_name, name, shape);
        Ok(value)
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(Error::custom(format!("no `Shape` describes {}", type_name::<V::Value>())))
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    forward_to_deserialize_any! { bytes byte_buf unit_struct identifier ignored_any }
}

/// So many values, or the variant of this number.
struct Values<'a>(&'a mut Tracer, usize);

impl<'de> SeqAccess<'de> for Values<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(left) = self.1.checked_sub(1) else { return Ok(None) };
        self.1 = left;
        seed.deserialize(&mut *self.0).map(Some)
    }
}

impl<'de> MapAccess<'de> for Values<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(&mut *self.0)
    }
}

impl<'de> EnumAccess<'de> for Values<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        Ok((seed.deserialize(U32Deserializer::new(self.1 as u32))?, self))
    }
}

impl<'de> VariantAccess<'de> for Values<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        self.0.shapes.push(Shape::Unit);
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.0)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        self.0.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &[&str], visitor: V) -> Result<V::Value> {
        self.0.fields(fields, visitor)
    }
}
