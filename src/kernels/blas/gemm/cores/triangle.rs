//! Numbers the blocks that meet a triangle, so that the busy work-groups spread evenly.
//!
//! The triangle is cut into lines of blocks, each from the diagonal to the edge. The longest line is
//! paired with the shortest, and so on, which makes all pairs about as long.

use cubecl::prelude::*;
use cubecl_core as cubecl;

/// The blocks of a pair of lines, and of all. A block is `thickness` across a line and `len` along it.
#[cube]
pub fn counts(order: u32, #[comptime] thickness: u32, #[comptime] len: u32) -> (u32, u32) {
    let (last, full) = ((order - 1) / thickness, (order - 1) / len + 1);
    let slack = comptime!(u32::from(!thickness.is_multiple_of(len)));
    let pair = 2 * full - last * thickness / len + slack;
    let (pairs, middle) = (last - last / 2, full - last / 2 * thickness / len);
    (pair, pairs * pair + (1 - last % 2) * middle)
}

/// Where that block starts, across the lines and along them. A spare one starts past the edge.
#[cube]
pub fn start(
    block: u32, order: u32, #[comptime] thickness: u32, #[comptime] len: u32,
) -> (u32, u32) {
    let (last, full) = ((order - 1) / thickness, (order - 1) / len + 1);
    let pair = counts(order, thickness, len).0;
    let mut line = block / pair;
    let mut along = line * thickness / len + block % pair;
    if along >= full {
        line = last - line;
        along = along - full + line * thickness / len;
    }
    (line * thickness, along * len)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_block_that_meets_the_triangle_comes_once() {
        for (thickness, len) in [(32, 32), (64, 32), (32, 64), (48, 40), (8, 96), (112, 24)] {
            for order in 1..700 {
                let all =
                    (0..counts(order, thickness, len).1).map(|n| start(n, order, thickness, len));
                let mut blocks: Vec<_> = all.filter(|&(_, along)| along < order).collect();
                blocks.sort_unstable();
                let lines = (0..order).step_by(thickness as usize);
                let wanted = lines.flat_map(|line| {
                    let starts = (0..order).step_by(len as usize);
                    starts.filter(move |along| along + len > line).map(move |along| (line, along))
                });
                assert_eq!(blocks, wanted.collect::<Vec<_>>(), "{order} in {thickness}×{len}");
            }
        }
    }
}
