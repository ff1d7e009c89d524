# Takemura's eight samples are not published, so the counts are not expected to match the published ones.
# The rules are those by which RSBench's generator labels its scenes. They never read `clear` or `follow`.
description: Driving decisions in synthetic scenes, at the size of Takemura's Table 1; the 8 samples are ours
slots:
  green_light: bool
  follow: bool
  clear: bool
  red_light: bool
  stop_sign: bool
  car: bool
  person: bool
  rider: bool
  other_obstacle: bool
  left_lane: bool
  left_green_light: bool
  left_follow: bool
  no_left_lane: bool
  left_obstacle: bool
  left_solid_line: bool
  right_lane: bool
  right_green_light: bool
  right_follow: bool
  no_right_lane: bool
  right_obstacle: bool
  right_solid_line: bool
define:
  must_stop: any(car, person, rider, other_obstacle, stop_sign, red_light and not green_light)
label:
  stop: must_stop
  forward: not must_stop
  left: any(left_lane, left_green_light, left_follow) and not any(no_left_lane, left_obstacle, left_solid_line)
  right: any(right_lane, right_green_light, right_follow) and not any(no_right_lane, right_obstacle, right_solid_line)
architecture: rewired
support:
  # One scene that the generator can produce for each of the eight combinations of labels.
  # The columns follow the slots: 3 causes to go, 6 to stop, then for each side 3 that allow a turn and 3 that block it.
  - [0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0]  # forward
  - [0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 1, 0, 0, 0]  # forward, right
  - [0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1]  # forward, left
  - [1, 0, 1, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0]  # forward, left, right
  - [0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0]  # stop
  - [0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0]  # stop, right
  - [0, 0, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0]  # stop, left
  - [0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0]  # stop, left, right
