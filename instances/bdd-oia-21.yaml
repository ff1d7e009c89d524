# Takemura's eight samples are not published, so the counts are not expected to match the published ones.
# The rules are those of RSBench's DeepProbLog model, which ignores what blocks a left turn. That model leaves a turn
# open when all six concepts of its side are off; here the turn is then 0.
description: Driving decisions from 21 concepts, at the size of Takemura's Table 1; the 8 samples are ours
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
  obstacle: any(car, person, rider, other_obstacle)
  must_stop: any(red_light, stop_sign, obstacle)
label:
  forward: any(green_light, follow, clear) and not must_stop
  stop: must_stop
  left: any(left_lane, left_green_light, left_follow)
  right: any(right_lane, right_green_light, right_follow) and not any(no_right_lane, right_obstacle, right_solid_line)
  # The model gives no decision for the other worlds, so a mapping may not predict one.
  possible: not (green_light and red_light) and not (clear and obstacle)
architecture: rewired
support:
  # Every concept is on in some sample.
  # The columns follow the slots: 3 causes to go, 6 to stop, then for each side 3 that allow a turn and 3 that block it.
  - [1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0]  # green in all directions
  - [0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0]  # following on a road of one lane
  - [0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]  # a clear road, with a solid line on the right
  - [0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0]  # a red light, with a free lane on the right
  - [0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0]  # a stop sign, where the car ahead turns left
  - [1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0]  # a person crosses on green
  - [0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 1, 0]  # boxed in behind a car
  - [0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0]  # a rider and an obstacle; traffic passes on the right
