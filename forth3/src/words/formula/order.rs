//! Reverse Polish order as a permutation of the tokens, by two counting sorts.
//!
//! A number or name stays where it is. A function moves to the parenthesis that ends its right
//! argument, and those that end together come out from right to left:
//!
//! ```text
//! index   0 1 2 3 4 5 6 7 8 9
//! token   ( 1 + √ 4 ) × 2 - 3
//! depth   1 1 1 1 1 1 0 0 0 0
//! place   . 1 5 5 4 . ∎ 7 ∎ 9     ∎ is the end
//! order   1 4 √ + 2 3 - ×
//! ```

use alloc::vec::Vec;

use super::{
    error::{Fault, Problem},
    token::{Kind, Token},
};
use crate::{error::OutOfMemory, quota::Quota};

/// The indices of the tokens other than parentheses, in the order of evaluation.
pub(super) fn reverse_polish(tokens: &[Token], quota: &mut Quota) -> Result<Vec<u32>, Fault> {
    let indices = 0..tokens.len() as u32;
    let mut keys = depths(tokens, quota)?;
    let by_depth = sort(indices.clone(), &keys, quota)?;
    find_places(tokens, &by_depth, &mut keys)?;
    let is_kept = |&index: &u32| !matches!(tokens[index as usize].kind, Kind::Open | Kind::Close);
    Ok(sort(indices.rev().filter(is_kept), &keys, quota)?)
}

/// How many pairs of parentheses enclose each token. A pair counts as inside itself.
fn depths(tokens: &[Token], quota: &mut Quota) -> Result<Vec<u32>, Fault> {
    let (mut depths, mut depth) = (Vec::new(), 0_u32);
    quota.reserve(&mut depths, tokens.len())?;
    for token in tokens {
        depth += u32::from(token.kind == Kind::Open);
        depths.push(depth);
        depth = depth
            .checked_sub((token.kind == Kind::Close).into())
            .ok_or_else(|| token.fault(Problem::Unopened))?;
    }
    Ok(depths)
}

/// Sorted by depth, each pair of parentheses has between them just the tokens that are directly
/// inside it. So, going backwards, the last `)` seen is the one that encloses a token.
fn find_places(tokens: &[Token], by_depth: &[u32], places: &mut [u32]) -> Result<(), Fault> {
    let mut close = None;
    for &index in by_depth.iter().rev() {
        let token = &tokens[index as usize];
        places[index as usize] = match token.kind {
            Kind::Function(_) => close.unwrap_or(tokens.len() as u32),
            _ => index,
        };
        match token.kind {
            Kind::Close => close = Some(index),
            Kind::Open if close.take().is_none() => return Err(token.fault(Problem::Unclosed)),
            _ => {}
        }
    }
    Ok(())
}

/// Sorts indices by their keys, which are at most `keys.len()`. Ties keep their order.
fn sort(
    indices: impl Iterator<Item = u32> + Clone,
    keys: &[u32],
    quota: &mut Quota,
) -> Result<Vec<u32>, OutOfMemory> {
    let key = |index: u32| keys[index as usize] as usize;
    let mut sorted = Vec::new();
    quota.pad(&mut sorted, indices.clone().count(), 0)?;

    let (mut starts, mut scratch) = (Vec::new(), *quota);
    scratch.pad(&mut starts, keys.len() + 2, 0_u32)?;
    for index in indices.clone() {
        starts[key(index) + 1] += 1;
    }
    for key in 1..starts.len() {
        starts[key] += starts[key - 1];
    }
    for index in indices {
        let next = &mut starts[key(index)];
        sorted[*next as usize] = index;
        *next += 1;
    }
    Ok(sorted)
}
