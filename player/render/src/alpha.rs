//! From the renderer's premultiplied alpha to the straight alpha of files and programs.

/// Colour is carried this many pixels into what is clear, which covers a block of JPEG.
const BLEED: u8 = 8;
/// Below this alpha, eight bits of premultiplied colour say too little to be carried on.
const FAINT: u8 = 32;

/// Divides the colours of `rgba`, whose rows have `width` pixels, by their alpha. Clear pixels near an edge take its
/// colour, so that whatever scales or compresses the picture does not mix black into that edge.
pub fn straighten_alpha(rgba: &mut [u8], width: usize) {
    let pixels = rgba.as_chunks_mut::<4>().0;
    // How much further each pixel's colour may be carried.
    let mut reach = Vec::with_capacity(pixels.len());
    for [colour @ .., alpha] in pixels.iter_mut() {
        if (1..u8::MAX).contains(alpha) {
            let alpha = u16::from(*alpha);
            *colour = colour.map(|channel| ((u16::from(channel) * 255 + alpha / 2) / alpha).min(255) as u8);
        }
        reach.push(if *alpha >= FAINT { BLEED + 1 } else { 0 });
    }
    let (count, mut colours) = (pixels.len(), pixels.to_vec());
    let mut carry = |from: usize, to: usize| {
        if reach[from] > reach[to] + 1 {
            reach[to] = reach[from] - 1;
            colours[to] = colours[from];
        }
    };
    for row in (0..count).step_by(width) {
        (row + 1..row + width).for_each(|at| carry(at - 1, at));
        (row + 1..row + width).rev().for_each(|at| carry(at, at - 1));
    }
    (width..count).for_each(|at| carry(at - width, at));
    (width..count).rev().for_each(|at| carry(at, at - width));
    for (pixel, [red, green, blue, _]) in pixels.iter_mut().zip(colours).filter(|(pixel, _)| pixel[3] == 0) {
        *pixel = [red, green, blue, 0];
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn colours_are_divided_and_carried_a_little_way_into_what_is_clear() {
        let mut picture = [[[0u8; 4]; 20]; 20];
        picture[5][5] = [100, 50, 0, 128];
        picture[5][6] = [1, 0, 0, 1];
        super::straighten_alpha(picture.as_flattened_mut().as_flattened_mut(), 20);
        assert_eq!([picture[5][5], picture[5][6]], [[199, 100, 0, 128], [255, 0, 0, 1]]);
        assert_eq!([picture[5][7], picture[5][13], picture[1][1], picture[13][5]], [[199, 100, 0, 0]; 4]);
        assert_eq!([picture[5][14], picture[4][19], picture[14][5]], [[0; 4]; 3]);
    }
}
