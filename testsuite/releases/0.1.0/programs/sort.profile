{
  "format": "sysyc-profile",
  "version": 1,
  "functions": {
    "insertion_sort": {
      "fingerprint": "7db38a01a635a52a",
      "branches": [
        {
          "held": 7,
          "failed": 1,
          "mispredicted": 2
        },
        {
          "held": 26,
          "failed": 3,
          "mispredicted": 6
        },
        {
          "held": 22,
          "failed": 4,
          "mispredicted": 5
        }
      ]
    },
    "main": {
      "fingerprint": "cbf29ce484222325",
      "branches": []
    }
  }
}
