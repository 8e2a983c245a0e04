{
  "format": "sysyc-profile",
  "version": 1,
  "functions": {
    "copy": {
      "fingerprint": "43f05bc484bbb296",
      "branches": [
        {
          "held": 10,
          "failed": 1,
          "mispredicted": 2
        }
      ]
    },
    "fibonacci": {
      "fingerprint": "d4b547bbb950adad",
      "branches": [
        {
          "held": 10946,
          "failed": 10945,
          "mispredicted": 767
        }
      ]
    },
    "main": {
      "fingerprint": "66913cbcd80e76c8",
      "branches": [
        {
          "held": 20,
          "failed": 1,
          "mispredicted": 2
        },
        {
          "held": 14,
          "failed": 6,
          "mispredicted": 10
        },
        {
          "held": 20,
          "failed": 1,
          "mispredicted": 2
        },
        {
          "held": 20,
          "failed": 1,
          "mispredicted": 2
        },
        {
          "held": 4,
          "failed": 16,
          "mispredicted": 6
        },
        {
          "held": 20,
          "failed": 1,
          "mispredicted": 2
        },
        {
          "held": 20,
          "failed": 0,
          "mispredicted": 1
        }
      ]
    },
    "name": {
      "fingerprint": "a14f05097da483ae",
      "branches": [
        {
          "held": 3,
          "failed": 17,
          "mispredicted": 3
        },
        {
          "held": 2,
          "failed": 15,
          "mispredicted": 2
        },
        {
          "held": 5,
          "failed": 10,
          "mispredicted": 5
        },
        {
          "held": 1,
          "failed": 9,
          "mispredicted": 1
        },
        {
          "held": 3,
          "failed": 6,
          "mispredicted": 3
        },
        {
          "held": 3,
          "failed": 3,
          "mispredicted": 4
        }
      ]
    }
  }
}
