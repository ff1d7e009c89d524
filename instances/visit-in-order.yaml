# A step shows one place. The label says whether the trace fetches the pickaxe, then reaches the door, and avoids lava.
description: A temporal rule over five places (Umili, Argenziano and Capobianco)
types: {place: [pickaxe, door, lava, gem, empty]}
slots: {at: place}
temporal: F(pickaxe & F door) & G !lava
