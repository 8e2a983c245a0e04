//! The contents of globals.

use sysyc_middle::ir::{Constant, Contents, Piece};

use super::stored_type;
use super::symbols::Symbols;
use crate::typed::Image;
use crate::types::{Type, WORD_BYTES};

impl Symbols<'_> {
    /// Numbers and arrays of them keep their type, which is what the passes know best.
    pub(super) fn contents(&mut self, ty: Type, image: &Image) -> Contents {
        let types = &self.program.types;
        // A member without a length may reach past the type, and the IR has no empty objects.
        let size = types.size(ty).unwrap_or(0).max(image.end()).max(1);
        let element =
            stored_type(types, types.innermost(ty)).filter(|_| image.addresses.is_empty());
        let numbers = element.filter(|it| it.is_integer() || it.is_float() || is_zero(image));
        match (numbers, &image.runs[..]) {
            (Some(ty), [(0, bytes)])
                if ty.bytes() == 1 && size > 1 && bytes.len() as u64 == size =>
            {
                Contents::Bytes(bytes.clone())
            }
            (Some(ty), runs) => {
                let width = u64::from(ty.bytes());
                let values = runs.iter().flat_map(|(start, bytes)| {
                    let bits =
                        |chunk: &[u8]| chunk.iter().rfold(0, |bits, &it| bits << 8 | i64::from(it));
                    let constants = bytes
                        .chunks(width as usize)
                        .map(move |it| Constant::new(ty, bits(it)));
                    ((start / width) as u32..).zip(constants)
                });
                let values = values.filter(|(_, it)| !it.is_zero()).collect();
                Contents::Elements {
                    ty,
                    count: size.div_ceil(width) as u32,
                    values,
                }
            }
            (None, _) => Contents::Data {
                size: size as u32,
                pieces: self.pieces(image),
            },
        }
    }

    fn pieces(&mut self, image: &Image) -> Vec<(u32, Piece)> {
        let mut pieces = Vec::new();
        for (start, bytes) in &image.runs {
            let (mut next, end) = (*start, start + bytes.len() as u64);
            let addresses = image
                .addresses
                .range(next..end)
                .map(|(&at, it)| (at, Some(it)));
            for (at, address) in addresses.chain([(end, None)]) {
                let plain = &bytes[(next - start) as usize..(at - start) as usize];
                if plain.iter().any(|&it| it != 0) {
                    pieces.push((next as u32, Piece::Bytes(plain.to_vec())));
                }
                pieces.extend(address.map(|it| {
                    (
                        at as u32,
                        Piece::Address(self.address(it.symbol), it.addend),
                    )
                }));
                next = at + WORD_BYTES;
            }
        }
        pieces
    }
}

fn is_zero(image: &Image) -> bool {
    image
        .runs
        .iter()
        .all(|(_, bytes)| bytes.iter().all(|&it| it == 0))
}
