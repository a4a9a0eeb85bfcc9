//! Fills flat-shaded triangles into a picture with a depth buffer.

use super::Colour;

/// Once the picture has been covered this many times, triangles show as their corners. No
/// character comes near it, and it bounds the time that a heap of huge faces takes.
const MAX_LAYERS: usize = 200;
/// A unit vector towards the light, which is above the viewer and to the left.
const LIGHT: [f32; 3] = [-0.36, -0.48, 0.8];
/// The brightness of a face that the light only grazes.
const AMBIENT: f32 = 0.5;

pub(super) struct Vertex {
    /// Across, down and nearness, in pixels.
    pub(super) place: [f32; 3],
    pub(super) colour: Colour,
}

pub(super) struct Raster {
    width: usize,
    height: usize,
    pixels: Vec<[u8; 4]>,
    nearness: Vec<f32>,
    pixels_left: usize,
}

impl Raster {
    pub(super) fn new(width: usize, height: usize) -> Self {
        let area = width * height;
        let (pixels, nearness) = (vec![[0; 4]; area], vec![f32::NEG_INFINITY; area]);
        Self { width, height, pixels, nearness, pixels_left: area * MAX_LAYERS }
    }

    /// A small square, for a point that has no faces.
    pub(super) fn speck(&mut self, vertex: &Vertex) {
        let [x, y, near] = vertex.place;
        for row in covered(y - 1.5, y + 1.5, self.height) {
            for column in covered(x - 1.5, x + 1.5, self.width) {
                self.plot(column, row, near, || vertex.colour.map(|value| value * AMBIENT));
            }
        }
    }

    pub(super) fn triangle(&mut self, mut corners: [&Vertex; 3]) {
        if self.pixels_left == 0 {
            return corners.into_iter().for_each(|corner| self.speck(corner));
        }
        corners.sort_by(|a, b| a.place[1].total_cmp(&b.place[1]));
        let [top, middle, bottom] = corners.map(|corner| corner.place);
        let [u, v] = [middle, bottom].map(|end| [0, 1, 2].map(|axis| end[axis] - top[axis]));
        let normal = [(1, 2), (2, 0), (0, 1)].map(|(a, b)| u[a] * v[b] - u[b] * v[a]);
        let dot = |a: [f32; 3], b: [f32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        // Both sides of a face are lit alike, whichever way it is wound.
        let facing = dot(normal, LIGHT) * normal[2].signum() / dot(normal, normal).sqrt();
        let brightness = AMBIENT + (1.0 - AMBIENT) * facing.max(0.0);

        for row in covered(top[1], bottom[1], self.height) {
            let y = row as f32 + 0.5;
            let crossing = |from: [f32; 3], to: [f32; 3]| {
                from[0] + (to[0] - from[0]) * (y - from[1]) / (to[1] - from[1])
            };
            let long = crossing(top, bottom);
            let short =
                if y < middle[1] { crossing(top, middle) } else { crossing(middle, bottom) };
            let columns = covered(long.min(short), long.max(short), self.width);
            self.pixels_left = self.pixels_left.saturating_sub(columns.len() + 1);
            for column in columns {
                let (dx, dy) = (column as f32 + 0.5 - top[0], y - top[1]);
                let to_middle = (dx * v[1] - dy * v[0]) / normal[2];
                let to_bottom = (dy * u[0] - dx * u[1]) / normal[2];
                let shares = [1.0 - to_middle - to_bottom, to_middle, to_bottom];
                let channel = |at: usize| dot(shares, corners.map(|c| c.colour[at])) * brightness;
                let near = dot(shares, [top[2], middle[2], bottom[2]]);
                self.plot(column, row, near, || [0, 1, 2].map(channel));
            }
        }
    }

    fn plot(&mut self, column: usize, row: usize, near: f32, colour: impl FnOnce() -> Colour) {
        let at = row * self.width + column;
        if near > self.nearness[at] {
            let [red, green, blue] = colour().map(|value| (value + 0.5) as u8);
            (self.pixels[at], self.nearness[at]) = ([red, green, blue, u8::MAX], near);
        }
    }

    pub(super) fn png(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(self.pixels.as_flattened()))
            .expect("a picture of the stated size is written to memory");
        bytes
    }
}

/// The pixels below `limit` whose centres are at `from` or after, and before `to`.
fn covered(from: f32, to: f32, limit: usize) -> std::ops::Range<usize> {
    let first_after = |edge: f32| ((edge - 0.5).ceil() as usize).min(limit);
    first_after(from)..first_after(to)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square(raster: &mut Raster, side: f32, near: f32, colour: Colour) {
        let corner = |[x, y]: [f32; 2]| Vertex { place: [x * side, y * side, near], colour };
        let [a, b, c, d] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(corner);
        raster.triangle([&a, &b, &c]);
        raster.triangle([&a, &d, &c]);
    }

    #[test]
    fn faces_leave_no_gap_and_the_nearer_one_shows() {
        let mut raster = Raster::new(10, 10);
        square(&mut raster, 4.0, 1.0, [100.0, 0.0, 0.0]);
        square(&mut raster, 8.0, 0.0, [0.0, 100.0, 0.0]);
        let count = |pixel| raster.pixels.iter().filter(|&&each| each == pixel).count();
        assert_eq!([[90, 0, 0, 255], [0, 90, 0, 255], [0; 4]].map(count), [16, 48, 36]);
    }

    #[test]
    fn colours_blend_between_corners() {
        let mut raster = Raster::new(10, 1);
        let corner = |x, y, red| Vertex { place: [x, y, 0.0], colour: [red, 0.0, 0.0] };
        raster.triangle([
            &corner(0.0, -9.0, 0.0),
            &corner(0.0, 9.0, 0.0),
            &corner(10.0, 0.5, 200.0),
        ]);
        assert_eq!([0, 4, 9].map(|column| raster.pixels[column][0]), [9, 81, 171]);
    }
}
