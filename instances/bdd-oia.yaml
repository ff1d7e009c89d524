# The variant is RSBench's DeepProbLog model, which ignores what blocks a left turn. That model leaves a turn open when
# all six concepts of its side are off; here the turn is then 0. The support is every world that the model allows, not
# the frames of the data set.
description: Driving decisions from 21 concepts, on all 835,584 possible worlds (RSBench, DeepProbLog rules)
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
  legal: not (green_light and red_light) and not (clear and obstacle)
label:
  forward: any(green_light, follow, clear) and not must_stop
  stop: must_stop
  left: any(left_lane, left_green_light, left_follow)
  right: any(right_lane, right_green_light, right_follow) and not any(no_right_lane, right_obstacle, right_solid_line)
  # The model gives no decision for the other worlds, so a mapping may not predict one.
  possible: legal
architecture: rewired
support: {where: legal}
