//! Reads positional bytes by an older format's layout, and shows them to the present types with their names.

use serde::de::value::{Error, StrDeserializer};
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error as _, IgnoredAny, MapAccess,
    SeqAccess, VariantAccess, Visitor,
};
use serde::{Deserialize, forward_to_deserialize_any};

use super::{Layout, Shape};

type Result<T> = std::result::Result<T, Error>;

pub struct Reader<'a, 'de> {
    layout: &'a Layout,
    shape: &'a Shape,
    bytes: &'a mut &'de [u8],
}

impl Layout {
    /// For a value that the layout has under this name.
    pub fn reader<'a, 'de>(
        &'a self,
        name: &str,
        bytes: &'a mut &'de [u8],
    ) -> Result<Reader<'a, 'de>> {
        let shape =
            self.0.get(name).ok_or_else(|| Error::custom(format!("no {name} was stored")))?;
        Ok(Reader { layout: self, shape, bytes })
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str, mut bytes: &[u8]) -> Result<T> {
        T::deserialize(self.reader(name, &mut bytes)?)
    }
}

impl<'a, 'de> Reader<'a, 'de> {
    fn take<T: Deserialize<'de>>(&mut self) -> Result<T> {
        let (value, rest) = postcard::take_from_bytes(self.bytes).map_err(Error::custom)?;
        *self.bytes = rest;
        Ok(value)
    }

    fn part<'b>(&'b mut self, shape: &'b Shape) -> Reader<'b, 'de> {
        Reader { layout: self.layout, shape, bytes: self.bytes }
    }

    fn parts(self, count: usize) -> Parts<'a, 'de> {
        Parts { whole: self, next: 0, count }
    }
}

impl<'de> Deserializer<'de> for Reader<'_, 'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        match self.shape {
            Shape::Unit => visitor.visit_unit(),
            Shape::Bool => visitor.visit_bool(self.take()?),
            Shape::U8 => visitor.visit_u8(self.take()?),
            Shape::U16 | Shape::U32 | Shape::U64 => visitor.visit_u64(self.take()?),
            Shape::I8 => visitor.visit_i8(self.take()?),
            Shape::I16 | Shape::I32 | Shape::I64 => visitor.visit_i64(self.take()?),
            Shape::F32 => visitor.visit_f32(self.take()?),
            Shape::F64 => visitor.visit_f64(self.take()?),
            Shape::Char => visitor.visit_char(self.take()?),
            Shape::Str => visitor.visit_borrowed_str(self.take()?),
            Shape::Option(shape) => match self.take()? {
                true => visitor.visit_some(self.part(shape)),
                false => visitor.visit_none(),
            },
            Shape::Seq(_) => self.take().and_then(|count| visitor.visit_seq(self.parts(count))),
            Shape::Map(..) => self.take().and_then(|count| visitor.visit_map(self.parts(count))),
            Shape::Tuple(shapes) => visitor.visit_seq(self.parts(shapes.len())),
            Shape::Struct(fields) => visitor.visit_map(self.parts(fields.len())),
            Shape::Enum(variants) => {
                let variant = variants.get(self.take::<usize>()?);
                let (name, shape) = variant.ok_or_else(|| Error::custom("an unknown variant"))?;
                visitor.visit_enum(Variant(name, self.part(shape)))
            }
            Shape::See(name) => self.layout.reader(name, self.bytes)?.deserialize_any(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// Those of a list, a tuple, a map or a struct.
struct Parts<'a, 'de> {
    whole: Reader<'a, 'de>,
    next: usize,
    count: usize,
}

impl<'de> Parts<'_, 'de> {
    fn value<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let shape = match self.whole.shape {
            Shape::Tuple(shapes) => &shapes[self.next],
            Shape::Struct(fields) => &fields[self.next].1,
            Shape::Seq(shape) | Shape::Map(_, shape) => shape,
            other => other,
        };
        self.next += 1;
        seed.deserialize(self.whole.part(shape))
    }
}

impl<'de> SeqAccess<'de> for Parts<'_, 'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        (self.next < self.count).then(|| self.value(seed)).transpose()
    }
}

impl<'de> MapAccess<'de> for Parts<'_, 'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        match self.whole.shape {
            Shape::Map(key, _) if self.next < self.count => {
                seed.deserialize(self.whole.part(key)).map(Some)
            }
            Shape::Struct(fields) if self.next < self.count => {
                seed.deserialize(StrDeserializer::new(&fields[self.next].0)).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        self.value(seed)
    }
}

struct Variant<'a, 'de>(&'a str, Reader<'a, 'de>);

impl<'a, 'de> EnumAccess<'de> for Variant<'a, 'de> {
    type Error = Error;
    type Variant = Reader<'a, 'de>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self::Variant)> {
        Ok((seed.deserialize(StrDeserializer::new(self.0))?, self.1))
    }
}

impl<'de> VariantAccess<'de> for Reader<'_, 'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        self.deserialize_any(IgnoredAny).map(drop)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_any(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value> {
        self.deserialize_any(visitor)
    }
}
